import { provideEngine } from "./engine";

export { offlineEnv, provideEngine } from "./engine";

if (require.main === module) {
  provideEngine().then(console.log, (error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
}
