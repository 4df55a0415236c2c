// Inverts count bytes, with any number of threads along x.
kernel void accelport_invert(global uchar *bytes, long count) {
    for (long at = get_global_id(0); at < count; at += get_global_size(0)) {
        bytes[at] ^= 0xff;
    }
}
