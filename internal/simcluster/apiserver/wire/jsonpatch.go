package wire

// A real server uses this version, in which "replace" may add a key.
import jsonpatch "gopkg.in/evanphx/json-patch.v4"

func init() { jsonpatch.AccumulatedCopySizeLimit = MaxBody }

// ApplyJSONPatch applies an RFC 6902 patch. Its copies may add up to MaxBody.
func ApplyJSONPatch(document, patch []byte) ([]byte, error) {
	operations, err := jsonpatch.DecodePatch(patch)
	if err != nil {
		return nil, err
	}
	return operations.Apply(document)
}
