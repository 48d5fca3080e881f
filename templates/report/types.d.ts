// The JSON that nvgen puts into the pages. A figure that the trace never held is absent.

interface Named { domain: string; label: string }
interface GpuCost { gpu_ns: number; gpu_ops: number }
interface Kernel extends GpuCost { name: string; short_name: string; device: string }
interface CudaCall { name: string; calls: number; total_ns: number }
interface Device extends GpuCost {
  device: string;
  busy_ns: number;
  idle_ns: number;
  compute_ns: number;
  communication_ns: number;
  copy_ns: number;
  exposed_ns: number;
}
interface Timed extends Named, Partial<GpuCost> { calls: number; total_ns: number; self_ns: number; gpu_idle_ns?: number; gpu_own_idle_ns?: number }
interface TreeNode extends Timed { children: TreeNode[] }

interface RangeRow extends Timed {
  kind: "scoped" | "unique" | "mark";
  category?: string;
  throttled?: boolean;
  timed_calls?: number;
  uncertain_ns?: number;
  per_call?: { min_ns: number; median_ns: number; p99_ns: number; max_ns: number };
  own_kernels?: Kernel[];
  cuda_calls?: CudaCall[];
  own_cuda_calls?: CudaCall[];
  mean_ns?: number;
  max_ns?: number;
  max_rank?: number;
  imbalance?: number;
}

interface Holder { path: string[]; bytes: number }
interface Space extends Named { peak_bytes: number; rank?: number; at_peak: Holder[] }
interface Problem extends Named { kind: string; count: number }

interface Position { title: string; host: string; path: string[]; throttled_call?: string; for_ns: number; since_unix_ns: number }

/** A row of the table of the whole run. */
interface SummaryRow { figure: string; name: string; ns: number }

/** What a row of the GPUs' summary is about. A kernel's `name` is its short one, and `kernel` the full one. */
interface GpuNamed extends Partial<Named> { name: string; kernel?: string; call?: string }
interface DeviceShare { device: string; ns: number }
/** It has `devices` only where they differ. The page adds `range`. */
interface GpuRow extends GpuNamed { ns: number; count?: number; devices?: DeviceShare[]; range?: RangeRow }
interface GpuSummary<Rows> { headline: string; notes: string[]; tables: (Rows & { key: string })[] }

interface Run extends Partial<GpuCost> {
  wall_ns?: number;
  gpu_outside_ns?: number;
  devices?: Device[];
  kernels?: Kernel[];
  outside_kernels?: Kernel[];
  cuda_calls?: CudaCall[];
  outside_cuda_calls?: CudaCall[];
}

/** What the whole report and each of its parts have. */
interface Profile extends Run {
  ranks?: number;
  damaged_ranks?: number[];
  summary: { title: string; shares: string; rows: SummaryRow[] };
  gpu_summary?: GpuSummary<{ rows: GpuRow[] }>;
  ranges: RangeRow[];
  tree: TreeNode[];
  memory: Space[];
}
interface Part extends Profile { title: string; rank: number | null; thread?: number }

interface WholeReport extends Profile {
  command?: string;
  processes: number;
  ranks: number;
  damaged_ranks: number[];
  parts?: Part[];
  positions?: Position[];
  peak_rss_bytes: number;
  problems: Problem[];
  notes: string[];
}

interface ComparedRun extends Run { command?: string }
interface ComparedRow extends GpuNamed { old_ns: number | null; new_ns: number | null; old_count?: number; new_count?: number; failed?: boolean }
interface ComparedTable { title: string; count_title?: string; rows: ComparedRow[] }
interface Change extends Named { old: RangeRow | null; new: RangeRow | null; change_ns: number; failed?: boolean }
interface Diff {
  old: ComparedRun;
  new: ComparedRun;
  summary: ComparedTable;
  gpu_summary?: GpuSummary<ComparedTable>;
  notes: string[];
  failures: string[];
  ranges: Change[];
}

// The pages' own.

/** What percentages are of. */
interface Whole { name: string; ns: number }

/** Whether any of these keys of the address has a new value. */
type Changed = (...keys: string[]) => boolean;

/** Whether the search finds one of these names. */
type Matcher = (names: (string | undefined)[]) => boolean;

/** The rows of the innermost ranges, for each kernel's full name and each CUDA call. */
type Origins = Map<string, GpuRow[]>;

interface Column<Row> {
  title: string;
  /** A heading over neighbouring columns. */
  group?: string;
  type: "number" | "wide" | "text";
  /** What it is sorted by; undefined where it does not apply. */
  value: (row: Row) => number | string | undefined;
  show?: (value: any, row: Row) => Node | string;
}

interface TableOptions {
  /** Of the address, to keep the order there. */
  key?: string;
  /** How many rows show at first. */
  batch?: number;
  /** What it says when it has no rows. */
  empty?: string;
}

/** A range on one call path, or a block of small ones. */
interface Frame {
  /** Its name in the address. */
  id: string;
  node: TreeNode;
  parent?: Frame;
  /** The widest first. */
  children: Frame[];
  /** In ns; the start is from the left edge of the whole graph. */
  start: number;
  width: number;
  /** Of a block: where its children begin among its parent's. */
  first?: number;
}

/** A frame as it is drawn at one zoom. */
interface Box { frame: Frame; row: number; parent?: Box; children: Box[] }

/** Calls of a range, each with the frame that the walk up their callers has reached. */
interface Caller {
  node?: TreeNode;
  calls: number;
  total_ns: number;
  self_ns: number;
  gpu_ns: number;
  gpu_ops: number;
  paths: { callee: Timed; isRecursive: boolean; at?: Frame }[];
}
