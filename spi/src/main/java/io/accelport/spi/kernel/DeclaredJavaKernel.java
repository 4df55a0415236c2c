package io.accelport.spi.kernel;

import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** A Java kernel with its parameters. */
final class DeclaredJavaKernel implements JavaKernel {
    private final List<KernelParameter> parameters;
    private final boolean perBlock;
    private final JavaKernel body;

    DeclaredJavaKernel(List<KernelParameter> parameters, boolean perBlock, JavaKernel body) {
        this.parameters = parameters;
        this.perBlock = perBlock;
        this.body = Objects.requireNonNull(body, "body");
    }

    @Override
    public void run(Invocation invocation) {
        // A backend that does not ask runsPerBlock calls every thread.
        if (!perBlock || (invocation.thread(0) | invocation.thread(1) | invocation.thread(2)) == 0) {
            body.run(invocation);
        }
    }

    @Override
    public boolean runsPerBlock() {
        return perBlock;
    }

    @Override
    public Optional<List<KernelParameter>> parameters() {
        return Optional.of(parameters);
    }
}
