# Compares the labels in a manifest from headers (the input) with those in one from $symbols. A
# function that the symbols do not wrap counts as different.

def wrapped: .functions[] | select(.status == "wrapped");

([$symbols[0] | wrapped | {key: .symbols[], value: .label}] | from_entries) as $label_of
| [wrapped | {"label": .label, others: ([$label_of[.symbols[]]] | unique)}]
| {package: $package, wrapped: ([$symbols[0] | wrapped] | length), compared: length,
   different: map(select(.others != [.label]) | "\(.label) is \(.others | map(. // "not wrapped") | join(", "))")}
