"""The route for denoising one image."""

import json
from typing import Annotated

from fastapi import APIRouter, Query, Response

from memory_service import resaving
from memory_service.denoising import denoise_and_report
from memory_service.errors import InvalidInput, about
from memory_service.http import models
from memory_service.http.bodies import NPY, Banks, Body, described, json_response

router = APIRouter(tags=["denoise"])


@router.post("/v1/denoise", openapi_extra=described(models.Cue, "image/*", NPY))
def denoise(
    store: Banks,
    body: Body,
    sigma: Annotated[
        float | None, Query(description="In the image's units. Else measured.")
    ] = None,
    quality: Annotated[str, Query(description="`instant` or `fast`.")] = "fast",
    bank: Annotated[str | None, Query(description="A patch bank, or an image bank.")] = None,
) -> Response:
    """The clean image, in the format in which it came. In a form, a file `mask` is its mask.

    The header `X-Denoise-Report` says what was found, as JSON.
    """
    owner = None if bank is None else store.bank(bank)
    if body.is_json:
        cue = body.parsed(models.Cue)
        result = denoise_and_report(cue.values, sigma, quality, bank=owner, mask=cue.mask)
        response = json_response({"values": result.image.tolist()})
    else:
        source, masks = body.file(), body.masks()
        if len(masks) > 1:
            raise InvalidInput(f"the body has {len(masks)} masks; send one")
        result = denoise_and_report(
            source, sigma, quality, bank=owner, mask=masks[0] if masks else None
        )
        with about("the image"):
            data = result.saved_like(source)
        response = Response(data, media_type=resaving.media_type_of(source))
    response.headers["X-Denoise-Report"] = json.dumps(result.to_json())
    return response
