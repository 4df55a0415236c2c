package io.accelport.lucene;

import com.carrotsearch.randomizedtesting.annotations.Seed;
import io.accelport.runtime.Accelport;
import java.util.List;
import org.apache.lucene.codecs.Codec;
import org.apache.lucene.tests.index.BaseKnnVectorsFormatTestCase;
import org.junit.After;
import org.junit.AfterClass;
import org.junit.BeforeClass;

/** Lucene's own tests of a vector format, with its checks for leaked threads and files, and ours for device memory. */
@Seed("ACCE1907")
public class LuceneSuiteTest extends BaseKnnVectorsFormatTestCase {
    private static Accelport port;
    private static DeviceVectorCache cache;

    @BeforeClass
    public static void installCache() {
        port = Accelport.open();
        cache = DeviceVectorCache.builder(port)
                .device(port.device("host:0"))
                .minVectors(0)
                .install();
    }

    @After
    public void checkThatClosedReadersHoldNoDeviceMemory() {
        assertEquals(0, cache.residentBytes());
    }

    @AfterClass
    public static void closeCache() {
        try (Accelport closing = port) {
            cache.close();
            assertEquals(List.of(), closing.openHandles());
            assertTrue(cache.deviceSearches() > cache.fallbackSearches());
        } finally {
            port = null;
            cache = null;
        }
    }

    @Override
    protected Codec getCodec() {
        return Index.codec();
    }
}
