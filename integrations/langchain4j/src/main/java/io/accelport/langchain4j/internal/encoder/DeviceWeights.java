package io.accelport.langchain4j.internal.encoder;

import io.accelport.langchain4j.internal.onnx.Bert;
import io.accelport.runtime.DeviceBuffer;
import io.accelport.runtime.DeviceSlice;
import io.accelport.runtime.DeviceStream;
import java.nio.FloatBuffer;
import java.util.List;
import java.util.stream.Stream;

/** A model's weights on a device. They are only read, so all streams share them. */
record DeviceWeights(
        int width, DeviceSlice words, DeviceSlice positions, DeviceSlice tokenType, Norm norm, List<Layer> layers) {
    record Linear(int outputs, DeviceSlice weights, DeviceSlice bias) {}

    record Norm(DeviceSlice scale, DeviceSlice shift, float epsilon) {}

    /** @param projection gives a query, a key and a value for the first head, then for the second, and so on */
    record Layer(
            int heads,
            float scale,
            Linear projection,
            Linear output,
            Norm attentionNorm,
            Linear expand,
            Linear contract,
            Norm outputNorm) {}

    /** Returns the size of a buffer that is enough for {@link #upload}. */
    static long bytesFor(Bert model) {
        Stream<FloatBuffer> embeddings = Stream.of(
                model.words(),
                model.positions(),
                model.tokenType(),
                model.norm().scale(),
                model.norm().shift());
        return Stream.concat(embeddings, model.layers().stream().flatMap(DeviceWeights::tensorsOf))
                .mapToLong(tensor -> Layout.bytesFor(tensor.remaining()))
                .sum();
    }

    private static Stream<FloatBuffer> tensorsOf(Bert.Layer layer) {
        Bert.Attention attention = layer.attention();
        return Stream.concat(
                Stream.of(
                                attention.query(),
                                attention.key(),
                                attention.value(),
                                attention.output(),
                                layer.expand(),
                                layer.contract())
                        .flatMap(linear -> Stream.of(linear.weights(), linear.bias())),
                Stream.of(layer.attentionNorm(), layer.outputNorm())
                        .flatMap(norm -> Stream.of(norm.scale(), norm.shift())));
    }

    /** Queues copying a model into a buffer. */
    static DeviceWeights upload(Bert model, DeviceStream stream, DeviceBuffer buffer) {
        Upload to = new Upload(stream, new Layout(buffer));
        return new DeviceWeights(
                model.width(),
                to.tensor(model.words()),
                to.tensor(model.positions()),
                to.tensor(model.tokenType()),
                to.norm(model.norm()),
                model.layers().stream().map(to::layer).toList());
    }

    private record Upload(DeviceStream stream, Layout layout) {
        Layer layer(Bert.Layer layer) {
            Bert.Attention attention = layer.attention();
            return new Layer(
                    attention.heads(),
                    attention.scale(),
                    linear(joined(attention)),
                    linear(attention.output()),
                    norm(layer.attentionNorm()),
                    linear(layer.expand()),
                    linear(layer.contract()),
                    norm(layer.outputNorm()));
        }

        Linear linear(Bert.Linear linear) {
            return new Linear(linear.outputs(), tensor(linear.weights()), tensor(linear.bias()));
        }

        Norm norm(Bert.Norm norm) {
            return new Norm(tensor(norm.scale()), tensor(norm.shift()), norm.epsilon());
        }

        DeviceSlice tensor(FloatBuffer values) {
            DeviceSlice target = layout.take(values.remaining());
            stream.copy(values, target);
            return target;
        }
    }

    private static Bert.Linear joined(Bert.Attention attention) {
        List<Bert.Linear> parts = List.of(attention.query(), attention.key(), attention.value());
        int width = attention.query().outputs();
        int headSize = width / attention.heads();
        return new Bert.Linear(
                width,
                3 * width,
                interleave(parts.stream().map(Bert.Linear::weights).toList(), headSize),
                interleave(parts.stream().map(Bert.Linear::bias).toList(), headSize));
    }

    private static FloatBuffer interleave(List<FloatBuffer> parts, int run) {
        int length = parts.get(0).remaining();
        float[] joined = new float[parts.size() * length];
        for (int start = 0; start < length; start += run) {
            for (int part = 0; part < parts.size(); part++) {
                parts.get(part).get(start, joined, parts.size() * start + part * run, run);
            }
        }
        return FloatBuffer.wrap(joined);
    }
}
