# Compares nvgen's $manifest with clang's syntax trees (the input) and the $exported symbols.
# Prints the cells of a table row, then a line for each function that has no excuse.

def is_function: .kind | test("^(Function|CXX(Method|Constructor|Destructor|Conversion))Decl$");
def is_class: .kind | test("^(CXXRecord|ClassTemplateSpecialization)Decl$");

def public_members:
    foreach .inner[]? as $member (.tagUsed != "class";
        if $member.kind == "AccessSpecDecl" then $member.access == "public" else . end;
        select(. or $member.kind == "FriendDecl") | $member);

# A member that is defined outside its class is public only if the class says so.
def functions($in_class; $in_template):
    (.parentDeclContextId != null and ($in_class | not)) as $is_outside
    | if is_function then
        select(.mangledName and (.isImplicit | not))
        | {symbol: .mangledName, is_constructor: (.kind == "CXXConstructorDecl"),
           public: ($is_outside | not),
           excuse: (if $language == "c" then null
                    elif $in_template then "template"
                    elif .inline or .explicitlyDefaulted or any(.inner[]?; .kind == "CompoundStmt") then "inline"
                    else null end)}
      elif is_class then
        (.kind != "CXXRecordDecl") as $is_instance | public_members | functions(true; $in_template or $is_instance)
      else
        (.kind // "" | endswith("TemplateDecl")) as $is_template
        | .inner[]? | select(.kind) | functions($in_class; $in_template or $is_template)
      end;

# gcc gives an abstract class a complete constructor (C1), though only the base one (C2) can be called.
def callable_symbols:
    .symbol, (select(.is_constructor) | .symbol | indices("C1")[] as $at | .[:$at] + "C2" + .[$at + 2:]);

def commonest: group_by(.) | max_by(length) | if . then "\(.[0]) (\(length))" else "-" end;

($exported | split("\n") | INDEX(.)) as $is_exported
| $manifest[0].functions as $listed
| ([$listed[] | {key: .symbols[], value: .}] | from_entries) as $by_symbol
| [inputs | functions(false; false) | select($is_exported[.symbol])]
| [group_by(.symbol)[] | select(any(.public))
   | {symbol: .[0].symbol, excuse: (map(.excuse) | max)}
     + (first($by_symbol[.[0] | callable_symbols] // empty) // {} | {status, reason})]
| if length == 0 then error("clang finds no public function that the library exports") else . end
# Link mode would give these a second address. Preload mode must wrap them.
| map(if $manifest[0].mode == "link" and (.reason // "" | startswith("address taken")) then .excuse //= "address taken" else . end)
| map(select(.status != "wrapped")) as $missed
| (length - ($missed | length)) as $covered
| ([($listed | length), ($listed | map(select(.status == "wrapped")) | length),
    "\(100 * $covered / length | floor)% of \(length)",
    ([$missed[].excuse] | commonest)] | map(tostring) | join(" | ")),
  ($missed[] | select(.excuse | not) | "\(.symbol) has no wrapper: \(.reason // "it is not listed")")
