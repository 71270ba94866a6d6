// What a provider prints lands under the stack. Only the engine's own Log call can put it under a resource.
import { createRequire } from "node:module";
import { EngineClient } from "@pulumi/pulumi/proto/engine_grpc_pb";
import { LogRequest, LogSeverity } from "@pulumi/pulumi/proto/engine_pb";

export type Log = (severity: "info" | "warning", message: string, urn?: string) => Promise<void>;

type ChannelCredentials = ConstructorParameters<typeof EngineClient>[1];

export function engineLog(address: string): Log {
  let client: EngineClient | undefined;
  return (severity, message, urn = "") => {
    // Pulumi's own copy of gRPC: its client takes credentials from no other.
    const grpc = createRequire(require.resolve("@pulumi/pulumi"))("@grpc/grpc-js") as {
      credentials: { createInsecure(): ChannelCredentials };
    };
    client ??= new EngineClient(address, grpc.credentials.createInsecure());
    const request = new LogRequest();
    request
      .setSeverity(severity === "info" ? LogSeverity.INFO : LogSeverity.WARNING)
      .setMessage(message)
      .setUrn(urn);
    return new Promise((resolve, reject) =>
      client?.log(request, (error) => (error ? reject(error) : resolve())),
    );
  };
}
