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

export interface Explanation {
  output: (Place & { kind: string; value: string | null; expected?: string | null }) | null;
  inputs: (Place & { name: string | null; value: string; flowsIn: string })[];
  cause: (Place & { class: string }) | null;
}

export interface Trace {
  id: number;
  path: string | null;
  steps: number;
  test: string | null;
  passed: boolean | null;
  explanation?: Explanation;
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
  loadTrace: [{ path: string; root?: string }, Trace];
  listTraces: [object, Trace[]];
  unloadTrace: [{ id: number }, null];
  analyzeTrace: [{ id: number; fixedId?: number }, Explanation];
  renderReport: [{ id: number }, string];
  recordTest: [{ test: string; against?: string }, Trace];
}

export type CommandName = keyof Commands;
export type ArgumentOf<Name extends CommandName> = Commands[Name][0];
export type ResultOf<Name extends CommandName> = Commands[Name][1];
