# A module that is loaded late, a die, and a child of fork.
use strict;
use Compress::Zlib;

$| = 1;
my $packed = compress(join " ", 1 .. 20000);
print length($packed), " ", crc32(uncompress($packed)), " ", crypt("word", '$5$salt$'), "\n";
eval { my @sorted = sort { die "no order\n" } 1, 2 };
print $@;
exit length(compress("child")) if !fork;
wait;
print $? >> 8, "\n";
exit 3;
