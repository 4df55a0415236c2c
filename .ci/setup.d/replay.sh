# PyTorch's own snapshot viewer, and a browser for the memory report.
conda_env torch 'pytorch=2.14.1=cpu*'
command -v chromium >/dev/null || apt_install chromium
