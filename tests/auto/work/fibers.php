<?php
// These fibers switch stacks from inside the callbacks of a regular expression.
$fibers = array_map(fn($n) => new Fiber(fn() => preg_replace_callback(
    '/\d+/', fn($match) => Fiber::suspend($match[0] * $n), "a1 b22 c333")), [1, 2, 3]);
$values = array_map(fn($fiber) => $fiber->start(), $fibers);
while (!$fibers[0]->isTerminated()) {
    gc_collect_cycles();
    $values = array_map(fn($fiber, $value) => $fiber->resume("<$value>"), $fibers, $values);
}
foreach ($fibers as $fiber) {
    echo $fiber->getReturn(), " ", openssl_digest(gzdeflate($fiber->getReturn()), "sha256"), "\n";
}
exit(3);
