"""What Hugging Face's Inference Endpoints look for in a model repository. It needs only torch and transformers."""

from typing import Any

from transformers import pipeline


class EndpointHandler:
    def __init__(self, path: str = ".") -> None:
        # This file is loaded outside any package, so transformers imports the code that lies beside it.
        self.extract = pipeline("keyphrase-extraction", model=str(path), trust_remote_code=True)

    def __call__(self, data: dict[str, Any]) -> Any:
        """The records for `{"inputs": text or list, "parameters": {options}}`. An exception becomes a 400."""
        inputs, parameters = data.get("inputs"), data.get("parameters")
        if not isinstance(inputs, str | list):
            raise ValueError("inputs must be a string or a list of strings.")
        if not isinstance(parameters, dict | None):
            raise ValueError('parameters must be an object, such as {"top_k": 3}.')
        return self.extract(inputs, **parameters or {})
