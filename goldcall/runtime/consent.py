"""Apart from the sandbox, which is too slow for the command line to import as it starts."""

CONSENT_VARIABLE = "GOLDCALL_ALLOW_UNSANDBOXED"
