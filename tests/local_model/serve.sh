#!/bin/sh
# Sets up llama.cpp and SmolLM2 in FOLDER, then serves the model on loopback until stopped.
# Needs micromamba and uv. A step that is already done is skipped.
set -eu

folder=${1:?usage: [MODEL=SmolLM2-360M-Instruct] [PORT=8080] [THREADS=2] serve.sh FOLDER}
model=${MODEL:-SmolLM2-1.7B-Instruct}
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$folder"
cd "$folder"

if [ ! -x llama/bin/llama-server ]; then
    micromamba create -y -p "$PWD/llama" --override-channels -c conda-forge 'llama.cpp=*=cpu*'
fi

if [ ! -f "$model.gguf" ]; then
    uv venv --allow-existing --no-project tools
    uv pip install --python tools/bin/python huggingface_hub gguf numpy
    tools/bin/hf download "HuggingFaceTB/$model" config.json model.safetensors tokenizer.json \
        tokenizer_config.json --local-dir "$model"
    # Renamed last, so that an interrupted conversion is not taken for a model.
    tools/bin/python "$here/to_gguf.py" "$model" "$model.part"
    mv "$model.part" "$model.gguf"
fi

# SmolLM2's own chat template ignores tools.
exec llama/bin/llama-server -m "$model.gguf" --alias "$model" \
    --jinja --chat-template-file "$here/smollm2-tools.jinja" \
    --host 127.0.0.1 --port "${PORT:-8080}" -c 8192 -np 1 -t "${THREADS:-2}" --no-webui
