package io.accelport.lucene;

import static io.accelport.lucene.Index.gaussian;
import static org.apache.lucene.index.VectorEncoding.FLOAT32;
import static org.apache.lucene.index.VectorSimilarityFunction.COSINE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.accelport.plugin.host.HostProvider;
import io.accelport.plugin.sim.Simulator;
import io.accelport.registry.Drain;
import io.accelport.registry.Installation;
import io.accelport.runtime.Accelport;
import io.accelport.runtime.Device;
import io.accelport.runtime.KernelModule;
import io.accelport.runtime.Options;
import io.accelport.spi.Backend;
import io.accelport.spi.BackendContext;
import io.accelport.spi.BackendInfo;
import io.accelport.spi.BackendProvider;
import io.accelport.spi.BadArgumentException;
import io.accelport.spi.DeviceLostException;
import io.accelport.spi.kernel.KernelImage;
import io.accelport.spi.kernel.LaunchShape;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.SearcherManager;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeviceVectorCacheTest {
    private static final int DIMENSION = 32;
    private static final long SEGMENT_BYTES = 300 * (DIMENSION + 16);

    private final Random random = new Random(5);
    private final Accelport port = Accelport.open(Options::onlyGivenProviders);
    private final Index index = new Index(FLOAT32, COSINE);
    private Installation plugin = port.install(new HostProvider());
    private final Device device = port.device("host:0");

    @BeforeEach
    void writeTwoSegments() throws IOException {
        index.addSegment(300, i -> gaussian(random, DIMENSION)).addSegment(300, i -> gaussian(random, DIMENSION));
    }

    @AfterEach
    void checkForLeaks() throws IOException {
        try (port;
                index) {
            assertThat(port.openHandles()).isEmpty();
        }
    }

    private void search(DirectoryReader reader) throws IOException {
        index.assertExact(reader, gaussian(random, DIMENSION), 5);
    }

    @Test
    void theFirstSearchUploadsAndTheLastReaderFrees() throws IOException {
        try (DeviceVectorCache cache = DeviceVectorCache.builder(port).install()) {
            DirectoryReader first = index.open();
            assertThat(cache.residentBytes()).isZero();
            search(first);
            index.delete(0, 10);
            try (DirectoryReader second = DirectoryReader.openIfChanged(first)) {
                first.close();
                search(second);
                assertThat(cache.residentBytes()).isEqualTo(2 * SEGMENT_BYTES);
                assertThat(cache.deviceSearches()).isEqualTo(4);
            }

            assertThat(cache.residentBytes()).isZero();
            assertThat(port.openHandles()).noneMatch(handle -> handle.kind().equals("buffer"));
        }
    }

    @Test
    void aReaderWorksBeforeACacheIsInstalledAndAfterItCloses() throws IOException {
        try (DirectoryReader reader = index.open()) {
            search(reader);
            try (DeviceVectorCache cache = DeviceVectorCache.builder(port).install()) {
                search(reader);
                assertThat(cache.deviceSearches()).isEqualTo(2);
            }
            assertThat(port.openHandles()).isEmpty();
            search(reader);
        }
    }

    @Test
    void aSegmentAboveTheLimitIsUploadedOnceThereIsRoom() throws IOException {
        try (DeviceVectorCache cache = DeviceVectorCache.builder(port)
                        .maxBytes(2 * SEGMENT_BYTES + 1)
                        .install();
                DirectoryReader late = index.open()) {
            try (DirectoryReader early = index.open()) {
                search(early);
                search(late);
                assertThat(cache.fallbackSearches()).isEqualTo(2);
            }
            search(late);

            assertThat(cache.deviceSearches()).isEqualTo(4);
        }
    }

    @Test
    void aFullDeviceIsTriedAgainLater() throws IOException {
        device.memory().setMemoryFraction(0);
        try (DeviceVectorCache cache = DeviceVectorCache.builder(port).install();
                DirectoryReader reader = index.open()) {
            search(reader);
            assertThat(cache.fallbackSearches()).isEqualTo(2);
            assertThat(cache.residentBytes()).isZero();

            device.memory().setMemoryFraction(1);
            for (int i = 0; i < DeviceVectorCache.SEARCHES_BETWEEN_ATTEMPTS; i++) {
                search(reader);
            }

            assertThat(cache.deviceSearches()).isEqualTo(2);
        }
    }

    @Test
    void searchesGoOnWhenTheDeviceIsLost() throws IOException {
        try (DeviceVectorCache cache = DeviceVectorCache.builder(port).install();
                DirectoryReader reader = index.open()) {
            search(reader);
            try (KernelModule faulty = device.loadModule(KernelImage.ofJava(Map.of("fail", at -> {
                throw new IllegalStateException("on purpose");
            })))) {
                device.defaultStream().launch(faulty.kernel("fail"), LaunchShape.grid(1));
                assertThatThrownBy(device::synchronize).isInstanceOf(DeviceLostException.class);
            }
            search(reader);

            assertThat(cache.fallbackSearches()).isEqualTo(2);
            assertThat(cache.residentBytes()).isZero();
        }
    }

    @Test
    void searchesGoOnAfterAccelportCloses() throws IOException {
        Accelport early = Accelport.open(options ->
                options.onlyGivenProviders().provider(new HostProvider()).onLeak(leak -> {}));
        try (DeviceVectorCache cache = DeviceVectorCache.builder(early).install();
                DirectoryReader reader = index.open()) {
            search(reader);
            early.close();
            search(reader);

            assertThat(cache.fallbackSearches()).isEqualTo(2);
        }
    }

    @Test
    void aDeviceThatRunsNoKernelsIsLeftAlone() throws IOException {
        port.install(Simulator.builder().build().provider());
        try (DeviceVectorCache cache = DeviceVectorCache.builder(port)
                        .device(port.device("sim:0"))
                        .install();
                DirectoryReader reader = index.open()) {
            search(reader);

            assertThat(cache.fallbackSearches()).isEqualTo(2);
        }
    }

    @Test
    void anInterruptedThreadGetsItsHitsAndKeepsItsFlag() throws IOException {
        try (DeviceVectorCache cache = DeviceVectorCache.builder(port).install();
                DirectoryReader reader = index.open()) {
            search(reader);
            Thread.currentThread().interrupt();
            try {
                search(reader);
            } finally {
                assertThat(Thread.interrupted()).isTrue();
            }

            assertThat(cache.residentBytes()).isEqualTo(2 * SEGMENT_BYTES);
        }
    }

    @Test
    void aCacheForOneDirectoryComesBeforeTheOneForAll() throws IOException {
        try (DeviceVectorCache general = DeviceVectorCache.builder(port).install();
                DeviceVectorCache own = DeviceVectorCache.builder(port)
                        .directory(index.directory)
                        .install();
                IndexWriter writer = index.writer()) {
            for (int i = 0; i < 300; i++) {
                writer.addDocument(index.document(gaussian(random, DIMENSION)));
            }
            try (DirectoryReader reader = DirectoryReader.open(writer)) {
                search(reader);
            }

            assertThat(own.deviceSearches()).isEqualTo(3);
            assertThat(general.deviceSearches()).isZero();
            assertThatThrownBy(DeviceVectorCache.builder(port)::install)
                    .isInstanceOf(BadArgumentException.class)
                    .hasMessageContaining("installed already for every directory");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theCacheLetsABackendDrain(boolean hasSuccessor) throws Exception {
        try (DeviceVectorCache cache = DeviceVectorCache.builder(port).install();
                DirectoryReader reader = index.open()) {
            search(reader);
            if (hasSuccessor) {
                plugin.replaceWith(unrelatedPlugin());
            } else {
                // No event tells of this, so the next search finds out.
                plugin.uninstall();
                search(reader);
            }
            for (Drain drain : port.drains()) {
                assertThat(drain.await(Duration.ofMinutes(1))).isTrue();
            }

            assertThat(cache.residentBytes()).isZero();
            search(reader);
        }
    }

    /** A host plugin that adopts nothing of its predecessor's. */
    private static BackendProvider unrelatedPlugin() {
        HostProvider host = new HostProvider();
        return new BackendProvider() {
            @Override
            public BackendInfo info() {
                return host.info();
            }

            @Override
            public Backend open(BackendContext context) {
                return host.open(BackendContext.of(Map.of()));
            }
        };
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHundredSwapsDuringIndexingAndSearchChangeNoResult(boolean handingOver) throws Exception {
        AtomicBoolean swapping = new AtomicBoolean(true);
        Semaphore searches = new Semaphore(0);
        ExecutorService threads = Executors.newFixedThreadPool(3);
        try (DeviceVectorCache cache =
                        DeviceVectorCache.builder(port).minVectors(0).install();
                IndexWriter writer = new IndexWriter(index.directory, new IndexWriterConfig().setCodec(Index.codec()));
                SearcherManager searchers = new SearcherManager(writer, null)) {
            List<Future<?>> searching = new ArrayList<>();
            for (int seed = 0; seed < 3; seed++) {
                Random own = new Random(seed);
                searching.add(threads.submit(() -> {
                    while (swapping.get()) {
                        IndexSearcher searcher = searchers.acquire();
                        try {
                            index.assertExact((DirectoryReader) searcher.getIndexReader(), gaussian(own, DIMENSION), 5);
                        } finally {
                            searchers.release(searcher);
                            searches.release();
                        }
                    }
                    return null;
                }));
            }
            try {
                for (int swap = 0; swap < 100 && searching.stream().noneMatch(Future::isDone); swap++) {
                    writer.addDocument(index.document(gaussian(random, DIMENSION)));
                    if (swap % 5 == 0) {
                        searchers.maybeRefreshBlocking();
                    }
                    plugin = plugin.replaceWith(handingOver ? new HostProvider() : unrelatedPlugin());
                    searches.drainPermits();
                    assertThat(searches.tryAcquire(4, 1, TimeUnit.MINUTES)).isTrue();
                }
            } finally {
                swapping.set(false);
                for (Future<?> thread : searching) {
                    thread.get();
                }
            }

            assertThat(cache.deviceSearches()).isPositive();
            if (handingOver) {
                // Only a search that meets another's upload goes without the device.
                assertThat(cache.deviceSearches()).isGreaterThan(4 * cache.fallbackSearches());
            }
        } finally {
            threads.shutdown();
        }
        for (Drain drain : port.drains()) {
            assertThat(drain.await(Duration.ofMinutes(1))).isTrue();
        }
    }
}
