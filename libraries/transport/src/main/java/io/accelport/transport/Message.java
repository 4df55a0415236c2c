package io.accelport.transport;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * A type, an id, a payload, metadata and tensors. All but the tensors mean only what the application makes of them.
 * Immutable.
 *
 * <p>A message that was received must be closed, or else each of its tensors' buffers. Tensors that overlapped
 * at the sender arrive as views of one buffer.
 */
public final class Message implements AutoCloseable {
    private final String type;
    private final long id;
    private final byte[] payload;
    private final Map<String, String> metadata;
    private final List<Tensor> tensors;
    private final List<SparseTensor> sparseTensors;
    private final boolean ownsTensors;

    private Message(Builder builder) {
        type = builder.type;
        id = builder.id;
        payload = builder.payload;
        metadata = builder.metadata.isEmpty()
                ? Collections.emptyMap()
                : Collections.unmodifiableMap(new LinkedHashMap<>(builder.metadata));
        tensors = builder.tensors.isEmpty() ? List.of() : List.copyOf(builder.tensors);
        sparseTensors = builder.sparseTensors.isEmpty() ? List.of() : List.copyOf(builder.sparseTensors);
        ownsTensors = builder.ownsTensors;
    }

    /** Starts a message of a type, with the id 0 and nothing in it. */
    public static Builder builder(String type) {
        return new Builder(Objects.requireNonNull(type, "type"));
    }

    /** Returns the type. */
    public String type() {
        return type;
    }

    /** Returns the id. */
    public long id() {
        return id;
    }

    /** Returns a new read-only view of the payload. */
    public ByteBuffer payload() {
        return ByteBuffer.wrap(payload).asReadOnlyBuffer();
    }

    /** Returns the metadata, in the order in which it was added. */
    public Map<String, String> metadata() {
        return metadata;
    }

    /** Returns the tensors, in the order in which they were added. */
    public List<Tensor> tensors() {
        return tensors;
    }

    /**
     * Returns the sparse tensors, in the order in which they were added.
     *
     * @since 0.2
     */
    public List<SparseTensor> sparseTensors() {
        return sparseTensors;
    }

    /**
     * Closes the buffer of each tensor: for a slice, the whole buffer that it is a part of. A message that was built with
     * {@link Builder#borrowTensors} closes nothing.
     */
    @Override
    public void close() {
        if (ownsTensors) {
            tensors.forEach(tensor -> tensor.data().buffer().close());
            sparseTensors.forEach(sparse ->
                    sparse.parts().forEach(part -> part.data().buffer().close()));
        }
    }

    @Override
    public String toString() {
        return "message '" + type + "' " + id + " with " + payload.length + " bytes of payload and the tensors "
                + tensors + (sparseTensors.isEmpty() ? "" : " and " + sparseTensors);
    }

    /** Collects the parts of a {@link Message}. It is for one thread. */
    public static final class Builder {
        private final String type;
        private final Map<String, String> metadata = new LinkedHashMap<>();
        private final List<Tensor> tensors = new ArrayList<>();
        private final List<SparseTensor> sparseTensors = new ArrayList<>();
        private long id;
        private byte[] payload = {};
        private boolean ownsTensors = true;

        private Builder(String type) {
            this.type = type;
        }

        /** Sets the id. */
        public Builder id(long id) {
            this.id = id;
            return this;
        }

        /** Sets the payload to a copy of these bytes. */
        public Builder payload(byte[] payload) {
            this.payload = payload.clone();
            return this;
        }

        /** Sets the payload to a copy of a buffer's remaining bytes. Its position does not move. */
        public Builder payload(ByteBuffer payload) {
            this.payload = new byte[payload.remaining()];
            payload.get(payload.position(), this.payload);
            return this;
        }

        /** Sets one entry of the metadata. */
        public Builder metadata(String key, String value) {
            metadata.put(Objects.requireNonNull(key, "key"), Objects.requireNonNull(value, "value"));
            return this;
        }

        /** Adds a tensor. */
        public Builder tensor(Tensor tensor) {
            tensors.add(Objects.requireNonNull(tensor, "tensor"));
            return this;
        }

        /**
         * Adds a sparse tensor.
         *
         * @since 0.2
         */
        public Builder sparseTensor(SparseTensor tensor) {
            sparseTensors.add(Objects.requireNonNull(tensor, "tensor"));
            return this;
        }

        /**
         * Leaves the tensors' buffers with the caller, so that closing the message does not close them. A sender that goes
         * on using its buffers, such as a model's weights, needs this.
         *
         * @since 0.2
         */
        public Builder borrowTensors() {
            ownsTensors = false;
            return this;
        }

        /** Returns the message. */
        public Message build() {
            return new Message(this);
        }
    }
}
