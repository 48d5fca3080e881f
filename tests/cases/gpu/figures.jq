# Prints a report's figures as figures.sql does.
def lists($prefix; $keys):
    $keys[] as $key | (.[$key] // [])[]
    | ($prefix + (.name | if startswith("[mem") then "[mem" else . end) + (if .device then " on " + .device else "" end)) as $name
    | [$key, $name, .gpu_ns // .total_ns], [$key + " count", $name, .gpu_ops // .calls];

def figures:
    ["gpu_idle_outside_ns", "", .gpu_idle_outside_ns],
    lists(""; ["kernels", "cuda_calls", "outside_kernels", "outside_cuda_calls"]),
    ((.devices // [])[] | (("busy", "idle", "compute", "communication", "copy", "exposed") + "_ns") as $key | [$key, .device, .[$key]]),
    (.ranges[] | select(.kind == "scoped")
        | (("gpu_idle_ns", "gpu_own_idle_ns") as $key | [$key, .label, .[$key]]),
          lists(.label + ": "; ["kernels", "cuda_calls", "own_kernels", "own_cuda_calls"]));

[([""] + figures), ((.parts // [])[] | ["\(.pid)\(if .thread then "/\(.thread)" else "" end)"] + figures)]
| group_by(.[:3])[] | .[0][:3] + [map(.[3]) | add] | select(.[3] > 0) | map(tostring) | join("|")
