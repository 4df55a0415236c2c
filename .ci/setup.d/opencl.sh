# PoCL, a real OpenCL driver for the CPU, and the headers that the plugin's declarations are checked against.
apt_install pocl-opencl-icd ocl-icd-libopencl1 opencl-c-headers gcc libc6-dev
