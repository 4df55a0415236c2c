__kernel void accelport_invert(__global uchar *bytes, long count) {
    for (long i = get_global_id(0); i < count; i += get_global_size(0)) {
        bytes[i] = ~bytes[i];
    }
}
