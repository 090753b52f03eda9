"""Tools in the form that one provider accepts, and the way back from its calls."""

from goldcall.runtime.models.tool_forms.offer import Offer

__all__ = ["Offer"]
