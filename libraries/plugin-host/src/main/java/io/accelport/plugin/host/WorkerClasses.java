package io.accelport.plugin.host;

import io.accelport.spi.BadArgumentException;
import io.accelport.spi.HostRegion;
import io.accelport.spi.kernel.Gemm;
import io.accelport.spi.kernel.JavaKernel;
import io.accelport.spi.kernel.KernelArguments;
import io.accelport.spi.kernel.LaunchShape;
import java.lang.invoke.VarHandle;
import java.nio.BufferOverflowException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Consumer;

/**
 * Queued work goes on after its generation has detached, when the plugin's class loader may refuse every request, even
 * for a class of the JDK. So whatever class the workers' code names is listed here and loaded at the start, and that code
 * has no lambda, no switch on an enum and no {@code +} on strings, which would load more.
 */
final class WorkerClasses {
    private WorkerClasses() {}

    @SuppressWarnings("ReturnValueIgnored") // Only the linking is wanted.
    static void load() {
        List<Class<?>> named = List.of(
                ArgumentValues.class,
                Arrays.class,
                AtomicBoolean.class,
                AtomicInteger.class,
                AtomicLong.class,
                AtomicLongArray.class,
                AtomicReferenceArray.class,
                BadArgumentException.class,
                BufferOverflowException.class,
                BufferUnderflowException.class,
                ByteBuffer.class,
                Charset.class,
                Gemm.class,
                Gemm.Operand.class,
                Class.class,
                Consumer.class,
                FloatBuffer.class,
                FloatScratch.class,
                HostAssertions.class,
                HostRegion.class,
                IndexOutOfBoundsException.class,
                IntBuffer.class,
                Integer.class,
                InterruptedException.class,
                InvertKernel.class,
                JavaKernel.class,
                JavaKernel.Invocation.class,
                KernelArguments.class,
                KernelArguments.Kind.class,
                KernelThread.class,
                KernelThread.Ended.class,
                StreamWorker.class,
                Launch.class,
                Launch.Call.class,
                LaunchShape.class,
                List.class,
                Long.class,
                Double.class,
                Float.class,
                Math.class,
                Optional.class,
                OutOfMemoryError.class,
                Progress.class,
                Runnable.class,
                Set.class,
                Signals.class,
                Signals.Signal.class,
                StackTraceElement.class,
                StandardCharsets.class,
                String.class,
                StringBuilder.class,
                System.class,
                Thread.class,
                Thread.State.class,
                ThreadLocal.class,
                ThreadPoolExecutor.class,
                Throwable.class,
                VarHandle.class,
                WorkQueue.class,
                Workers.class);
        // Reflection links a class, and so loads what verifying it needs.
        named.stream()
                .filter(type -> type.getPackageName().equals(WorkerClasses.class.getPackageName()))
                .forEach(Class::getDeclaredMethods);
    }
}
