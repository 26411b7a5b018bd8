package wire

import jsonpatch "github.com/evanphx/json-patch/v5"

// ApplyJSONPatch applies an RFC 6902 patch. Its copies may add up to MaxBody.
func ApplyJSONPatch(document, patch []byte) ([]byte, error) {
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	options := jsonpatch.NewApplyOptions()
	options.AccumulatedCopySizeLimit = MaxBody
	return operations.ApplyWithOptions(document, options)
}
