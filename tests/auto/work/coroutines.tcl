# Coroutines, an error and the event loop, around calls of zlib.
coroutine sizes apply {{} {
    yield
    for {set n 1} {1} {incr n} { yield [string length [zlib deflate [string repeat "text $n " 1000]]] }
}}
puts [list [sizes] [sizes] [sizes]]
puts [list [catch {zlib inflate junk} message] $message]
after idle {set done [expr {3 ** 200}]}
vwait done
puts $done
exit 3
