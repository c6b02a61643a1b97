# Triton, with what its Python-backend models import: Donut, and JPEG decoding on the GPU.
FROM nvcr.io/nvidia/tritonserver:25.06-py3
COPY . /source
# The Python backend returns empty tensors under NumPy 2.
RUN pip install --no-cache-dir --constraint /source/constraints.txt "/source[cuda]" \
    && pip install --no-cache-dir --no-deps "numpy==1.26.4" \
    && useradd --uid 10001 --no-create-home vasculum
ENV HOME=/tmp
USER 10001
ENTRYPOINT ["tritonserver", "--model-repository=/data/triton"]
