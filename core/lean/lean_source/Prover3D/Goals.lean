import Prover3D.Terms

/-! A goal as the rules see it. -/

open Lean Meta

namespace Prover3D

/-- The first few calls in `target` whose results are of a type with two or three plain cases. -/
private def scrutinees (target : Expr) : MetaM (Array (String × String)) := do
  let env ← getEnv
  let few (type : Expr) : Bool := match type.getAppFn.constName?.bind env.find? with
    | some (.inductInfo info) =>
      [2, 3].contains info.numCtors && !info.isRec && !info.type.getForallBody.isProp
        && info.name != ``Decidable && info.name != ``Int
    | _ => false
  let calls ← IO.mkRef (#[] : Array Expr)
  (← instantiateMVars target).forEach' fun e => do
    if (← calls.get).size < 3 && e.isApp && e.hasFVar && !e.hasLooseBVars && !e.isAppOf ``Decidable.decide then
      let result := (← inferType e.getAppFn).getForallBody
      if few result && !(← isConstructorApp e) && few (← inferType e) then calls.modify (·.push e)
    return e.hasFVar
  (← calls.get).filterMapM fun e => do
    let text := (← ppExpr e).pretty 1000
    if text.length > 80 || text.any (fun c => c == '✝' || c == '⋯' || c == '\n') then return none
    return some (text, headName (← inferType e))

/-- The current local context with `target`. -/
def shape (target : Expr) : MetaM Reply.Shape := do
  let (lctx, named) := (← getLCtx, ← namedContext)
  let target ← instantiateMVars target
  let hypotheses ← lctx.foldlM (init := #[]) fun found decl => do
    if decl.isImplementationDetail then return found
    let type ← instantiateMVars decl.type
    return found.push { ← describeLocal lctx decl type with
      name := (named.get! decl.fvarId).userName.toString, type := ← readTerm named type
      value := ← decl.value?.mapM (instantiateMVars · >>= readTerm named), constants := type.getUsedConstants }
  let binders ← forallTelescope target fun xs _ => xs.mapM fun x => do
    let name ← x.fvarId!.getUserName
    return if ← isProof x then "" else name.eraseMacroScopes.toString
  return {
    hypotheses, binders, target := ← readTerm named target, key := ← key lctx target, constants := target.getUsedConstants
    scrutinees := ← tryCatchRuntimeEx (scrutinees target) fun _ => pure #[] }

end Prover3D
