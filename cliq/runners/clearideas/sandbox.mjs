// The sandbox in which a `code` step runs on its own. The runtime composes only the shared one.
import { BubblewrapSandboxProvider, DockerSandboxProvider, ProviderSandboxAdapter } from '@clearideas/agent-runtime';

export function sandboxFor({ sandbox }, tree) {
  if (!sandbox) return undefined;
  const { driver, image = driver, binds, limits = {}, allowedEnvironment } = sandbox;
  const adapter = new ProviderSandboxAdapter({
    provider:
      driver === 'docker' ? new DockerSandboxProvider({ allowedImages: [image] }) : new BubblewrapSandboxProvider({ binds }),
    profiles: [{ language: 'python', image, extension: 'py', command: 'python3', args: (file) => [file] }],
    allowedEnvironment,
    memoryMb: limits.memoryMb,
    cpuCount: limits.cpuCount,
    processLimit: limits.processLimit,
    maximumStdoutBytes: limits.maxStdoutBytes,
    maximumStderrBytes: limits.maxStderrBytes,
  });
  return {
    async execute(request, options) {
      const result = await adapter.execute(request, options);
      if (result.stderr) tree.current.log.warn(result.stderr);
      if (result.exitCode) throw new Error(`The code exited with ${result.exitCode}.\n${result.stderr}`.trim());
      return result;
    },
  };
}
