FROM python:3.12-slim

# LightGBM needs OpenMP.
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*

WORKDIR /app
COPY requirements.txt .
RUN pip install --no-cache-dir -r requirements.txt

# Optional extras from pyproject.toml, with commas between them: --build-arg EXTRAS=language
ARG EXTRAS=""
COPY pyproject.toml .
RUN python -c "import sys, tomllib; known = tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']; \
print(*(each for extra in sys.argv[1].split(',') if extra for each in known[extra]), sep='\\n')" "$EXTRAS" > extras.txt \
    && pip install --no-cache-dir -r requirements.txt -r extras.txt

COPY app.py .
COPY .streamlit .streamlit
COPY encoders encoders
COPY pages pages
COPY sample_data sample_data

RUN useradd --create-home lab
USER lab

# A container must listen on every address. Streamlit's welcome message would then look up the public one.
ENV STREAMLIT_SERVER_ADDRESS=0.0.0.0 \
    STREAMLIT_SERVER_HEADLESS=true \
    STREAMLIT_LOGGER_HIDE_WELCOME_MESSAGE=true

EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
    CMD ["python", "-c", "import urllib.request as r; r.build_opener(r.ProxyHandler({})).open('http://127.0.0.1:8501/_stcore/health')"]
CMD ["streamlit", "run", "app.py"]
