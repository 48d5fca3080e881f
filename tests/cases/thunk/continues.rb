# A call under the thunk returns three times by a continuation, and then two fibers take turns.
$VERBOSE = nil
require "continuation"
require "fiddle"

LIBRARY = Fiddle.dlopen("./libenter.so")
LONG = Fiddle::TYPE_LONG

def enter(name, &block)
  back = Fiddle::Closure::BlockCaller.new(LONG, [LONG], &block)
  Fiddle::Function.new(LIBRARY[name], [Fiddle::TYPE_VOIDP, LONG], LONG, need_gvl: true).call(back, 0)
end

again = nil
results = []
results << enter("enter_and_double") { callcc { |here| again = here; 0 } }
results << enter("enter_and_negate") { 7 }
again.call(results.size) if results.size < 6

fibers = %w[enter_and_double enter_and_negate].map { |name| Fiber.new { enter(name) { Fiber.yield } } }
fibers.each(&:resume)
puts (results + fibers.map { |fiber| fiber.resume(10) }).join(" ")
