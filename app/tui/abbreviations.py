"""Typing Lean's signs with a backslash: `\\to` gives `→`."""

import re

# Each sign, then its names.
_SIGNS = """
→ to r imp rightarrow; ← l <- gets leftarrow; ↔ iff lr <->; ↦ mapsto; ⇒ =>; ↑ u up; ↓ d down; ⇑ coe u=
∀ all forall; ∃ ex exists; ¬ not n neg; ∧ and wedge; ∨ or v vee; ⊤ top; ⊥ bot; ⊢ |- vdash goal
≤ le leq <=; ≥ ge geq >=; ≠ ne neq; ≡ == equiv; ≈ ~~ approx; ≃ ~- simeq; ≅ ~= cong iso; ∼ sim; ≺ prec
∈ in mem; ∉ notin nin; ⊆ sub subseteq ss; ⊂ ssub ssubset; ⊇ supseteq; ∩ cap i inter; ∪ cup un union
⋂ I Inter; ⋃ U Union; ∅ empty emptyset; ᶜ ^c compl; ⊓ inf glb meet; ⊔ sup lub join; ⨅ infi; ⨆ supr
⟨ < langle; ⟩ > rangle; ‹ f<; › f>; « f<<; » f>>; ⦃ {{; ⦄ }}; ⟦ [[; ⟧ ]]
⌊ lfloor; ⌋ rfloor; ⌈ lceil; ⌉ rceil; ‖ || norm; ∣ | dvd mid; ∤ nmid
· . cdot centerdot; • smul bu bullet; ∘ o comp circ; × x times; ÷ div; ± pm; ▸ t; ⁻¹ inv -1 -; √ sqrt
∑ sum; ∏ prod; ∫ integral; ∂ partial; ∞ infty; ⊕ oplus; ⊗ otimes; ∆ symmdiff; ≫ gg; ≪ ll; ⟶ hom; † dagger
ℕ N nat; ℤ Z int; ℚ Q rat; ℝ R real; ℂ C complex; 𝕜 bbk; 𝓝 nhds; 𝒫 powerset; ℓ ell
α a alpha; β b beta; γ g gamma; δ de delta; ε e eps epsilon; ζ zeta; η eta; θ th theta; ι iota; κ kappa
λ lam lambda fun; μ m mu; ν nu; ξ xi; π pi; ρ rho; σ s sigma; τ tau; υ upsilon; φ ph phi; χ chi; ψ psi
ω om omega; Γ G Gamma; Δ D Delta; Θ Theta; Λ L Lambda; Ξ Xi; Π P Pi; Σ S Sigma; Φ Phi; Ψ Psi; Ω Omega
⁺ ^+; ⁻ ^-; ⁿ ^n; ₊ _+; ₐ _a; ᵢ _i; ⱼ _j; ₖ _k; ₗ _l; ₘ _m; ₙ _n
"""
ABBREVIATIONS = {
    name: sign
    for entry in re.split("[;\n]", _SIGNS.strip())
    for sign, *names in [entry.split()]
    for name in names
}
for _digit, (_low, _high) in enumerate(zip("₀₁₂₃₄₅₆₇₈₉", "⁰¹²³⁴⁵⁶⁷⁸⁹", strict=True)):
    ABBREVIATIONS |= {f"{_digit}": _low, f"_{_digit}": _low, f"^{_digit}": _high}


def completions(before: str) -> list[str]:
    """The names that the text before the cursor has begun, the shortest first."""
    _, backslash, begun = before.rpartition("\\")
    return sorted((name for name in ABBREVIATIONS if name.startswith(begun)), key=len) if backslash else []


def finish(before: str) -> str:
    """Replace a begun name. A lone backslash stays: it is the difference of sets."""
    names = completions(before)
    if not names or before.endswith("\\"):
        return before
    return before.rpartition("\\")[0] + ABBREVIATIONS[names[0]]


def typed(before: str, letter: str) -> str:
    """The text before the cursor after one more key. A name is replaced once it cannot go on."""
    names = completions(before + letter)
    if not names or letter == "\\":
        return finish(before) + letter
    done = len(names) == 1 and (before + letter).endswith(f"\\{names[0]}")
    return finish(before + letter) if done else before + letter
