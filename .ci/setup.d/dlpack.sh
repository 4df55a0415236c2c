# An embeddable Python with NumPy, and dlpack.h. The tests find the environment by its name in $CI_TOOLS.
apt_install gcc libc6-dev
conda_env numpy python=3.12 numpy=2 dlpack=1.3
