/*
 * Leaves a kernel's signature in the binary as text, which EmbeddedSignature reads. The binaries of CUDA and HIP hold
 * the sizes of the parameters, but not their names, nor whether four bytes are an int or a float.
 */
namespace accelport_signature {
template <class T> struct letter { enum { value = __is_class(T) || __is_union(T) ? 's' : 'i' }; };
template <class T> struct letter<T *> { enum { value = 'p' }; };
template <class T> struct letter<T &> { enum { value = 'p' }; };
template <> struct letter<float> { enum { value = 'f' }; };
template <> struct letter<double> { enum { value = 'f' }; };
#ifdef __HIPCC_RTC__
template <> struct letter<_Float16> { enum { value = 's' }; };
#endif

template <int bytes, class Kernel> struct record;
template <int bytes, class... T> struct record<bytes, void(T...)> {
    char text[bytes];
    char letters[sizeof...(T) + 1] = {(char)letter<T>::value..., ';'};
};
}

#define ACCELPORT_SIGNATURE(...) ACCELPORT_SIGNATURE_EXPANDED(__VA_ARGS__)
#define ACCELPORT_SIGNATURE_EXPANDED(name, shared, ...) \
    ACCELPORT_SIGNATURE_RECORD(name, "accelport-signature/1 " #name " " #shared " " #__VA_ARGS__)
#define ACCELPORT_SIGNATURE_RECORD(name, text) \
    static __device__ __attribute__((used)) \
        const ::accelport_signature::record<sizeof(text), decltype(ACCELPORT_KERNELS::name)> accelport_record = {text}
