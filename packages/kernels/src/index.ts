export {
  type ExactKernels,
  type MultigridKernels,
  type Precision,
  Workspace,
  WorkspaceFullError,
} from "./workspace.js";
