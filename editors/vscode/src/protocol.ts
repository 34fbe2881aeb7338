// The parts of docs/protocol.md that this client uses.

/** Lines and columns count from 1. */
export interface Place {
  path?: string | null;
  line?: number | null;
  column?: number | null;
}

export interface JavaClass extends Place {
  name: string;
}

export interface Literal extends Place {
  type: string;
  value: string;
  origin: string;
}

export interface Output extends Place {
  kind: string;
  value: string | null;
  expected?: string | null;
  message: string;
}

export interface Remark extends Place {
  message: string;
}

interface Cause extends Remark {
  confirmed?: boolean;
  changes?: Remark[];
  alternatives?: Remark[];
  commit?: string | null;
}

export interface Explanation {
  output: Output | null;
  inputs: (Place & { name: string | null; value: string; flowsIn: string })[];
  story: Remark[];
  suspects: (Place & { reason: string })[];
  cause: Cause | null;
  notes: string[];
}

export interface Difference {
  call: string;
  before: string;
  after: string;
  cause: Cause | null;
}

export interface Comparison {
  against?: string;
  bisect?: boolean;
  repeat?: number;
}

export interface Trace {
  id: number;
  path: string | null;
  root: string;
  steps: number;
  test: string | null;
  passed: boolean | null;
  explanation?: Explanation;
}

export interface LiveTest {
  test: string;
  uri: string;
  line: number;
  verdict: "passed" | "failed" | "skipped" | "unfinished";
  message: string | null;
  failedAt: number | null;
  milliseconds: number;
  outOfDate: boolean;
  flaky: boolean;
  leftOut: string | null;
  output?: Output | null;
  cause?: Cause | null;
}

export interface Tally {
  passed: number;
  failed: number;
  outOfDate: number;
}

/** The notification `jglean/tests`. */
export interface TestNews {
  watching: boolean;
  stage?: string | null;
  tests?: LiveTest[];
  tally?: Tally;
  complete?: boolean;
  error?: string | null;
}

export interface Selection {
  uri?: string;
  classes?: string[];
}

interface Commands {
  listClasses: [object, JavaClass[]];
  listLiterals: [Selection, { classes: { literals: Literal[] }[] }];
  exportLiterals: [Selection, { path: string }];
  generateTests: [Selection, object];
  diff: [{ uri?: string; against?: string }, { differences: Difference[]; unreached: Remark[] }];
  loadTrace: [{ path: string; root?: string }, Trace];
  listTraces: [object, Trace[]];
  unloadTrace: [{ id: number }, null];
  analyzeTrace: [{ id: number; fixedId?: number }, Explanation];
  renderReport: [{ id: number }, string];
  recordTest: [{ test: string; uri?: string } & Comparison, Trace];
  explainFailures: [Comparison, { tests: Trace[] }];
  locate: [{ id: number; path: string; line: number }, { path: string; line: number }];
  startWatching: [{ uri?: string }, null];
  stopWatching: [object, null];
  runTests: [{ tests: string[] }, null];
  testsAt: [{ uri: string; line: number }, { tests: LiveTest[] }];
  coverage: [object, { uri: string; lines: [line: number, tests: number][] }[]];
  why: [
    { id: number; uri: string; line: number; current: boolean; name: string },
    { message: string; story: Remark[] },
  ];
}

export type CommandName = keyof Commands;
export type ArgumentOf<Name extends CommandName> = Commands[Name][0];
export type ResultOf<Name extends CommandName> = Commands[Name][1];
