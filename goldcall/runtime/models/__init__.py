"""Model calls: hosted through LiteLLM, or embedded through llama.cpp."""
