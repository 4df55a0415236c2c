package io.accelport.dlpack;

import static io.accelport.dlpack.DataType.FLOAT32;
import static io.accelport.dlpack.DataType.INT32;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.runtime.Accelport;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceStream;
import io.accelport.transport.Message;
import io.accelport.transport.pipe.Listener;
import io.accelport.transport.pipe.Pipe;
import io.accelport.transport.pipe.Pipes;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** The program that {@link NumPyTest} runs. */
final class NumPyExchange {
    private final Python python;
    private final Form form;
    private final Accelport port = Accelport.open();
    private final DeviceStream stream = port.device("host:0").defaultStream();

    private NumPyExchange(Python python, Form form) {
        this.python = python;
        this.form = form;
    }

    public static void main(String[] args) {
        Python python = new Python(args[0]);
        for (Form form : Form.values()) {
            NumPyExchange exchange = new NumPyExchange(python, form);
            exchange.numPySeesOurMemoryUntilItsLastViewGoes();
            exchange.typesAndOddShapesMeanTheSameOnBothSides();
            if (form == Form.VERSIONED) {
                exchange.writesAndTheBanOnThemCross();
            }
            exchange.numPysViewsCrossAPipeAndComeBackEqual();
            exchange.weSeeNumPysMemoryAndReleaseItOnce();
            System.out.println(form + " passed");
        }
    }

    private void give(TensorExport export) {
        python.give((form == Form.LEGACY ? export.legacy() : export).afterSynchronizing(stream));
    }

    private long allocated() {
        return stream.device().memory().stats().allocations().current();
    }

    private void numPySeesOurMemoryUntilItsLastViewGoes() {
        try (DeviceBuffer buffer = stream.allocate(28)) {
            stream.copy(new float[] {0, 1, 2, 3, 4, 5, 6}, buffer);
            give(TensorExport.of(
                    buffer.slice(4, 24), TensorLayout.strided(FLOAT32, new long[] {3, 2}, new long[] {-1, 3})));
            assertThat(python.evaluate("a.ctypes.data")).isEqualTo(buffer.address() + 12);
        }
        python.run("assert a.tolist() == [[3, 6], [2, 5], [1, 4]], a");
        python.run("view = a[1:]; del a");
        assertThat(allocated()).isOne();
        python.run("del view");
        assertThat(allocated()).isZero();
    }

    private void typesAndOddShapesMeanTheSameOnBothSides() {
        try (DeviceBuffer buffer = stream.allocate(64)) {
            for (DataType type : List.of(
                    DataType.INT8,
                    DataType.INT16,
                    INT32,
                    DataType.INT64,
                    DataType.UINT8,
                    DataType.FLOAT16,
                    FLOAT32,
                    DataType.FLOAT64,
                    DataType.BOOL,
                    DataType.of(5, 128, 1))) {
                for (long[] shape : new long[][] {{}, {2, 0, 3}, {2, 2}}) {
                    give(TensorExport.of(buffer, TensorLayout.of(type, shape)));
                    python.run("assert a.dtype == '" + (type.equals(DataType.BOOL) ? "bool" : type) + "', a.dtype");
                    try (ManagedTensor back = python.take("a.copy()", form)) {
                        assertThat(back.layout().type()).isEqualTo(type);
                        assertThat(back.layout().shape()).isEqualTo(shape);
                    }
                }
            }
            python.run("del a");
        }
        assertThat(allocated()).isZero();
    }

    private void writesAndTheBanOnThemCross() {
        try (DeviceBuffer buffer = stream.allocate(8)) {
            TensorExport export = TensorExport.of(buffer, TensorLayout.of(INT32, 2));
            give(export);
            python.run("a[:] = [41, 42]");
            int[] values = new int[2];
            stream.copy(buffer, values);
            assertThat(values).containsExactly(41, 42);

            give(export.readOnly());
            python.run("assert not a.flags.writeable");
            try (ManagedTensor back = python.take("a", form)) {
                assertThatThrownBy(() -> back.toBuffer(stream)).hasMessageContaining("read-only");
            }
            python.run("del a");
        }
        assertThat(allocated()).isZero();
    }

    private void numPysViewsCrossAPipeAndComeBackEqual() {
        try (Pipes pipes = Pipes.open(port);
                Listener listener = pipes.listen(0);
                Pipe out = pipes.connect(listener.address()).join();
                Pipe in = listener.accept().join()) {
            for (String type : List.of("int8", "uint16", "float16", "uint32", "float32", "int64", "float64")) {
                python.run("m = (np.arange(60000) % 2039).astype('" + type + "').reshape(20, 30, 100)");
                for (String view : List.of(
                        "m", "m.T", "m[::-1, 3, ::7]", "m[:, :, 5]", "m.transpose(1, 2, 0)[::2, ::-3]", "m[2:2]")) {
                    try (ManagedTensor taken = python.take(view, form);
                            Message sent = Message.builder(view)
                                    .tensor(MessageTensors.toTensor(taken, stream))
                                    .build()) {
                        CompletableFuture<?> sending = out.send(sent);
                        try (Message got = in.receive().join()) {
                            give(MessageTensors.export(got.tensors().get(0)));
                        }
                        sending.join();
                    }
                    python.run("assert a.dtype == m.dtype and np.array_equal(a, " + view + "), '" + view + "'; del a");
                }
            }
            try (ManagedTensor flags = python.take("m > 0", form)) {
                assertThatThrownBy(() -> MessageTensors.toTensor(flags, stream))
                        .hasMessageContaining("no element type for bool8");
            }
        }
        assertThat(allocated()).isZero();
    }

    private void weSeeNumPysMemoryAndReleaseItOnce() {
        python.run("import sys; b = np.arange(6, dtype='int32'); v = b.reshape(2, 3)[::-1, 1:]");
        long references = python.evaluate("sys.getrefcount(v)");
        try (ManagedTensor tensor = python.take("v", form)) {
            assertThat(tensor.layout()).isEqualTo(TensorLayout.strided(INT32, new long[] {2, 2}, new long[] {-3, 1}));
            try (DeviceBuffer buffer = tensor.toBuffer(stream)) {
                assertThat(buffer.address()).isEqualTo(python.evaluate("b.ctypes.data") + 4);
                assertThat(buffer.size()).isEqualTo(20);
                stream.copy(new int[] {-1, -2}, buffer);
                assertThat(python.evaluate("sys.getrefcount(v)")).isEqualTo(references + 1);
            }
        }
        port.close();
        python.run("assert b.tolist() == [0, -1, -2, 3, 4, 5], b");
        assertThat(python.evaluate("sys.getrefcount(v)")).isEqualTo(references);
    }
}
