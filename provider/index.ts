// The entry point that the stub in every resource's state loads.
export { handler } from "./pulumi/host";
