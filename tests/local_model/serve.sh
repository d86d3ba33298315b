#!/bin/sh
# Sets up SmolLM2 in FOLDER, then serves it on loopback with llama.cpp or Ollama until stopped.
# Needs micromamba and uv. A step that is already done is skipped.
set -eu

folder=${1:?usage: [SERVER=ollama] [MODEL=SmolLM2-360M-Instruct] [PORT=8080] [THREADS=2] serve.sh FOLDER}
model=${MODEL:-SmolLM2-1.7B-Instruct}
here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$folder"
cd "$folder"

install() {
    [ -x "$1/bin/$2" ] || micromamba create -y -p "$PWD/$1" --override-channels -c conda-forge "$3"
}

if [ ! -f "$model.gguf" ]; then
    uv venv --allow-existing --no-project tools
    uv pip install --python tools/bin/python huggingface_hub gguf numpy
    tools/bin/hf download "HuggingFaceTB/$model" config.json model.safetensors tokenizer.json \
        tokenizer_config.json --local-dir "$model"
    # Renamed last, so that an interrupted conversion is not taken for a model.
    tools/bin/python "$here/to_gguf.py" "$model" "$model.part"
    mv "$model.part" "$model.gguf"
fi

# SmolLM2's own chat template ignores tools, so each server is given one in its own syntax.
if [ "${SERVER:-llama.cpp}" != ollama ]; then
    install llama llama-server 'llama.cpp=*=cpu*'
    exec llama/bin/llama-server -m "$model.gguf" --alias "$model" \
        --jinja --chat-template-file "$here/smollm2-tools.jinja" \
        --host 127.0.0.1 --port "${PORT:-8080}" -c 8192 -np 1 -t "${THREADS:-2}" --no-webui
fi

install ollama ollama 'ollama=0.24.0=cpu*'
export OLLAMA_HOST="127.0.0.1:${PORT:-11434}" OLLAMA_MODELS="$PWD/ollama-models" OLLAMA_NO_CLOUD=1
printf 'FROM ./%s.gguf\nPARAMETER num_thread %s\nTEMPLATE """%s\n"""\n' \
    "$model" "${THREADS:-2}" "$(cat "$here/smollm2-tools.gotmpl")" >Modelfile
# The second has a context too small for a task, to show that a cut prompt is noticed.
{ cat Modelfile; echo 'PARAMETER num_ctx 1024'; } >Modelfile.small
(
    for _ in $(seq 60); do ollama/bin/ollama list >/dev/null 2>&1 && break || sleep 1; done
    ollama/bin/ollama create "$model" -f Modelfile && ollama/bin/ollama create "$model:small" -f Modelfile.small
) &
exec ollama/bin/ollama serve
