# Continuations copy the C stack, fibers switch it, and the collector scans it.
$VERBOSE = nil
require "continuation"
require "zlib"

again = nil
rounds = 0
[1, 2, 3].each { |n| callcc { |here| again = here } if n == 2 }
rounds += 1
again.call if rounds < 5
puts rounds

packed = Zlib.deflate((1..50_000).to_a.join(" "))
fiber = Fiber.new do
  Zlib.inflate(packed) { |piece| Fiber.yield(piece.sum) }
  nil
end
while (sum = fiber.resume)
  GC.start
  print sum, " "
end
puts Array.new(3) { |i| Thread.new { (7**(20_000 + i)).digits.sum } }.map(&:value)
begin
  Zlib.inflate("no such stream")
rescue Zlib::Error => error
  puts error.message
end
exit 3
