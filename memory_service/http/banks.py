"""Routes for banks."""

from typing import Any

from fastapi import APIRouter

from memory_service.http import models
from memory_service.http.bodies import Banks, Body, described

router = APIRouter(tags=["banks"])


@router.post(
    "", status_code=201, response_model=models.Bank, openapi_extra=described(models.NewBank)
)
def create_bank(store: Banks, body: Body) -> Any:
    return store.create_bank(**body.parsed(models.NewBank).model_dump()).to_json()


@router.get("", response_model=models.Banks)
def list_banks(store: Banks) -> Any:
    return {"banks": [bank.to_json() for bank in store.banks()]}


@router.get("/{bank}", response_model=models.Bank)
def show_bank(store: Banks, bank: str) -> Any:
    return store.bank(bank).to_json()


@router.delete("/{bank}", status_code=204)
def delete_bank(store: Banks, bank: str) -> None:
    store.delete_bank(bank)


@router.get("/{bank}/certificate", response_model=models.Certificate)
def certificate(store: Banks, bank: str) -> Any:
    """Whether the bank's network is guaranteed to settle, and how full the bank is."""
    return store.bank(bank).certificate().to_json()
