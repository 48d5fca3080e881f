// nvgen: file name=Abi
int abi_plain(int n);               // nvgen: scoped
int abi_variadic(int n, ...);       // nvgen: args=n
void *abi_open(unsigned long size); // nvgen: begin=block(result) bytes=size
void abi_close(void *block);        // nvgen: end=block(block)
