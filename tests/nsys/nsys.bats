#!/usr/bin/env bats
# What Nsight Systems itself receives. `make test-nsys` runs this.
# shellcheck disable=SC2154

load ../support/common

profile() {
    NSYS=$("$ROOT/.ci/locate" nsys)
    [ -n "$NSYS" ] || skip "needs nsys"
    "$NSYS" profile -t nvtx -s none --cpuctxsw=none -f true -o r "$@"
    "$NSYS" export -q true -t sqlite --include-json true -f true -o r.sqlite r.nsys-rep
}

# Type, domain, label and category of each range and mark that has a registered label and ended.
events() {
    sqlite3 r.sqlite "select e.eventType, d.text, s.value, ifnull(c.text, '') from NVTX_EVENTS e
        join StringIds s on s.id = e.textId
        join NVTX_EVENTS d on d.eventType = 75 and d.domainId = e.domainId
        left join NVTX_EVENTS c on c.eventType = 33 and c.domainId = e.domainId and c.category = e.category
        where e.eventType = 34 or e.eventType in (59, 60) and e.end order by e.start"
}

@test "nsys shows link mode's ranges, domains and categories" {
    use_geo
    nvgen build -o out geo.h
    cc main.o @out/Geo.ldflags -L. -lgeo -o app
    profile ./app
    same "$(events)" "59|Geo|Geo::mesh::create|
59|Geo|Geo::mesh::refine|
60|Solver|Geo::solve|math
34|Geo|Geo::tick|"
}

@test "nsys over nvgen run counts what the recorder counts" {
    nvgen run --all sqlite3.h -- sqlite3 :memory: 'select 1'
    recorded=$(nvgen report --format json | jq -r '.ranges[] | "\(.calls) \(.label)"' | sort -k2)
    profile nvgen run --all sqlite3.h -- sqlite3 :memory: 'select 1'
    same "$(events | cut -d'|' -f3 | sort | uniq -c | awk '{ print $1, $2 }')" "$recorded"
}
