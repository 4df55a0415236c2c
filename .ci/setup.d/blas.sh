# The libraries that multiply matrices on the host and on OpenCL.
apt_install libopenblas0-pthread libclblast1
