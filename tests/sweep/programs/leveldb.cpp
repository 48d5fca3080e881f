#include <iostream>
#include <leveldb/db.h>
#include <leveldb/write_batch.h>
#include <memory>

int main()
{
    leveldb::Options options;
    options.create_if_missing = true;
    leveldb::DB *opened;
    if (!leveldb::DB::Open(options, "store", &opened).ok())
        return 1;
    std::unique_ptr<leveldb::DB> store(opened);
    leveldb::WriteBatch batch;
    for (const char *key : {"c", "a", "b"})
        batch.Put(key, std::to_string(batch.ApproximateSize()));
    batch.Delete("b");
    store->Write({}, &batch);
    std::string value;
    for (const char *key : {"a", "b", "c"})
        std::cout << store->Get({}, key, &value).ToString() << ' ' << value << '\n';
}
