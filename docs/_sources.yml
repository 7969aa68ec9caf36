# The sources of the values that pages cite. A page writes `[value]{name @key}`, where `key` is a
# top-level key of this file. `es` and `en` are the source's title. A source is one of two kinds:
# - a publication, with a `url`: `name` is a key of its `figures`, the values cited from it;
# - a measurement, with a `command`: `name` is a key of `results`, the JSON file that it writes.
bench-sampling:
  es: Medición del muestreo
  en: Sampling benchmark
  command: make bench-sampling
  results: docs/_measurements/sampling.json
bench-build:
  es: Medición de la generación del sitio
  en: Build benchmark
  command: make bench-site
  results: docs/_measurements/build.json
bench-preview:
  es: Medición de la vista previa
  en: Preview benchmark
  command: make bench-preview
  results: docs/_measurements/preview.json
bench-weight:
  es: Medición del peso de las páginas
  en: Page weight benchmark
  command: make bench-site
  results: docs/_measurements/weight.json
bench-lab:
  es: Medición del laboratorio
  en: Lab benchmark
  command: make bench-site
  results: docs/_measurements/lab.json
bench-run:
  es: Medición de los ejemplos ejecutables
  en: Runnable examples benchmark
  command: make bench-site
  results: docs/_measurements/run.json
bench-protocol:
  es: Medición del protocolo
  en: Protocol benchmark
  command: make bench-protocol
  results: docs/_measurements/protocol.json
ollama:
  es: Código de Ollama (api/types.go)
  en: Ollama source (api/types.go)
  url: https://github.com/ollama/ollama/blob/0005b3fbefc07e192c87115040cc11683fe3deab/api/types.go
  figures: {temperature: 0.8, top_k: 40, top_p: 0.9}
ollama-openai:
  es: Código de Ollama anterior a la versión 0.40.14 (openai/openai.go)
  en: Ollama source before version 0.40.14 (openai/openai.go)
  url: https://github.com/ollama/ollama/blob/fb30760996871fa9460115c753afd2c60d4ab0f7/openai/openai.go
  figures: {temperature: 1}
vllm:
  es: Código de vLLM 0.36.0 (sampling_params.py)
  en: vLLM 0.36.0 source (sampling_params.py)
  url: https://github.com/vllm-project/vllm
  figures: {highest_temperature: 2}
renze:
  es: Renze y Guven, «The Effect of Sampling Temperature on Problem Solving in Large Language Models»
  en: Renze and Guven, “The Effect of Sampling Temperature on Problem Solving in Large Language Models”
  url: https://arxiv.org/abs/2402.05201
  figures: {p_value: 0.403}
renze-results:
  es: Recuento sobre los resultados que publicaron Renze y Guven (revisión b00cfb6)
  en: Counted from the results that Renze and Guven published (revision b00cfb6)
  url: https://github.com/matthewrenze/jhu-llm-temperature
  figures: {invalid_text_calls: 15}
evouna:
  es: Recuento sobre las etiquetas de EVOUNA, de Wang y otros (revisión 90007d3, licencia Apache-2.0)
  en: Counted against the labels of EVOUNA, by Wang and others (revision 90007d3, Apache-2.0 licence)
  url: https://github.com/wangcunxiang/QA-Eval
smollm2:
  es: Ficha del modelo SmolLM2-360M-Instruct
  en: Model card of SmolLM2-360M-Instruct
  url: https://huggingface.co/HuggingFaceTB/SmolLM2-360M-Instruct
  figures: {million_parameters: 360}
batch-invariant:
  es: Thinking Machines, batch_invariant_ops (README)
  en: Thinking Machines, batch_invariant_ops (README)
  url: https://github.com/thinking-machines-lab/batch_invariant_ops/blob/01eafb84a48a1979d6a3897f599f42e2c2fc2d2f/README.md
  figures: {different_texts: 18, completions: 1000}
codex:
  es: Chen y otros, «Evaluating Large Language Models Trained on Code» (apartado de resultados)
  en: Chen et al., “Evaluating Large Language Models Trained on Code” (results section)
  url: https://arxiv.org/abs/2107.03374
  figures: {best_for_one_attempt: 0.2, best_for_many: 0.8, many_attempts: 100}
holtzman:
  es: Holtzman y otros, «The Curious Case of Neural Text Degeneration» (primera tabla)
  en: Holtzman et al., “The Curious Case of Neural Text Degeneration” (first table)
  url: https://arxiv.org/abs/1904.09751
  figures: {top_p: 0.95}
llama-server:
  es: Manual del servidor de llama.cpp
  en: llama.cpp's server manual
  url: https://github.com/ggml-org/llama.cpp/blob/001648d2ab1947d7e6c8805190c2d288bbcab8e4/tools/server/README.md
  figures: {repeat_last_n: 64}
openai:
  es: Cliente de OpenAI 3.77.0 (completion_create_params.py)
  en: OpenAI's client 3.77.0 (completion_create_params.py)
  url: https://github.com/openai/openai-python/blob/main/src/openai/types/chat/completion_create_params.py
  figures: {most_logprobs: 20, temperature: 1, highest_temperature: 2}
mlx-lm-server:
  es: Servidor de mlx-lm (server.py)
  en: mlx-lm's server (server.py)
  url: https://github.com/ml-explore/mlx-lm/blob/bd0c171d51c5791b9640688ae23b915cf3fdf4b5/mlx_lm/server.py
  figures: {max_top_logprobs: 11}
anthropic:
  es: Cliente de Anthropic para TypeScript (messages.ts)
  en: Anthropic's TypeScript client (messages.ts)
  url: https://github.com/anthropics/anthropic-sdk-typescript/blob/bfa9197f0182084941052be9752c948638421601/src/resources/messages/messages.ts
  figures: {temperature: 1}
anthropic-range:
  es: Cliente de Anthropic para TypeScript, en abril de 2026 (messages.ts)
  en: Anthropic's TypeScript client, as of April 2026 (messages.ts)
  url: https://github.com/anthropics/anthropic-sdk-typescript/blob/0b536ae0e9c16ef63bf08a0e4b7150211b085d6e/src/resources/messages/messages.ts
  figures: {highest_temperature: 1}
gemini:
  es: Google, guía de instrucciones de Gemini 3
  en: Google, Gemini 3 prompting guide
  url: https://docs.cloud.google.com/vertex-ai/generative-ai/docs/start/gemini-3-prompting-guide
  figures: {temperature: 1}
qwen3:
  es: Guía de inicio de Qwen3
  en: Qwen3's quickstart
  url: https://github.com/QwenLM/Qwen3/blob/7a2f61ffc7a20d47efcd2bf97f6f2bf52729042e/docs/source/getting_started/quickstart.md
  figures: {temperature: 0.6, top_p: 0.95, top_k: 20}
smollm3:
  es: Ficha del modelo SmolLM3-3B
  en: Model card of SmolLM3-3B
  url: https://huggingface.co/HuggingFaceTB/SmolLM3-3B
  figures: {temperature: 0.6, top_p: 0.95}
