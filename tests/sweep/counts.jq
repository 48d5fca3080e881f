# Compares the spy's $events with the $calls that sotruss saw in the plain run, label by label.
# sotruss misses calls through a pointer, so a symbol in $pointers may have more ranges than calls.
# A line of $calls reads "CALLER -> LIBRARY:*SYMBOL(ARGUMENTS)".
# Prints the number of ranges and marks, or fails with the labels that differ.

def rows: split("\n")[] | select(. != "");
# A constructor or destructor that goes straight on to another of its symbols or overloads, for the
# same object, is one range.
def is_continued_by($next):
    .text == $next.text and .symbol != $next.symbol and .object == $next.object
    and (.text | test("::(\\w+)::~?\\1$"));
def tally(labels): reduce labels as $text ({}; .[$text] += 1);

([.functions[] | select(.status == "wrapped") | {key: .symbols[], value: .label}] | from_entries) as $label_of
| [$calls | rows | capture(":.(?<symbol>[^(]*).(?<object>[^,]*)") | .text = $label_of[.symbol] | select(.text)] as $seen
| tally(range($seen | length) as $i | $seen[$i] | select(is_continued_by($seen[$i + 1]) | not).text) as $expected
| tally($pointers | rows | $label_of[.] // empty) as $is_open
| tally($events | rows | split("\t") | select(.[2] == "push" or .[2] == "mark") | .[4]) as $received
| tally($events | rows | split("\t")[2]) as $kinds
| [($expected + $received | keys[]) as $text
   | ($expected[$text] // 0) as $wanted | ($received[$text] // 0) as $got
   | select($got < $wanted or ($got > $wanted and ($is_open[$text] | not)))
   | "\($text): \($wanted) calls, \($got) ranges"]
  + [select($expected == {}) | "the program calls no wrapped function"]
  + [select($kinds.push != $kinds.pop) | "\($kinds.push) pushes, \($kinds.pop) pops"]
| if . == [] then $received | add else join("\n") + "\n" | halt_error end
