/** Cambricon MLUs, through CNRT, CNDrv, CNNL and CNCL. */
module io.accelport.plugin.bang {
    requires static com.google.auto.service;
    requires static org.jspecify;
    requires io.accelport.plugin.support;
    requires io.accelport.spi;

    provides io.accelport.spi.BackendProvider with
            io.accelport.plugin.bang.BangProvider;
}
