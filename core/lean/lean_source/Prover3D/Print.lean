import Prover3D.Candidate
import Prover3D.Terms

/-! Printing a term so that Lean reads the text as the same term. Each text is tried before it is given out. -/

open Lean Meta Elab

namespace Prover3D

/-- The options to print with, from the plainest text to the most annotated. -/
private def annotations : List (List (Name × Bool)) :=
  let types := [(`pp.funBinderTypes, true), (`pp.coercions.types, true), (`pp.numericTypes, true)]
  let analysed := (`pp.analyze, true) :: types
  [[], types.take 1, types.take 2, types, analysed, (`pp.match, false) :: analysed,
    (`pp.explicit, true) :: (`pp.match, false) :: types, [(`pp.all, true)]]

/-- What stands for a proof that was left out. -/
private def findProof := "(by first | assumption | omega | simp_all | grind)"

/-- In thousands, for each try. -/
private def heartbeats := 2000

private def attempt (action : TermElabM (Option α)) : TermElabM (Option α) :=
  withTheReader Core.Context ({ · with maxHeartbeats := heartbeats * 1000 }) <| withCurrHeartbeats <|
    tryCatchRuntimeEx action fun _ => pure none

/-- One line, so that it fits anywhere in a tactic. -/
private def printWith (e : Expr) (options : List (Name × Bool)) : MetaM String := do
  let options := (`pp.proofs, true) :: (`pp.deepTerms, true) :: options
  let format ← withOptions (options.foldl fun all (name, value) => all.setBool name value) (PrettyPrinter.ppExpr e)
  let text := " ".intercalate (((format.pretty 1000000).splitOn "\n").map (·.trimAscii.toString))
  return if e.hasSorry then text.replace "sorry" findProof else text

private def elaborate (stx : Syntax) (type : Option Expr) : TermElabM (Option Expr) := do
  let e ← instantiateMVars (← Term.withoutAutoBoundImplicit (Term.elabTermAndSynthesize stx type))
  return if e.hasMVar || (← MonadLog.hasErrors) then none else e

/-- Unification alone would take `2 + 2` for `4`, and keys alone would overlook the implicit arguments. -/
private def readsAs (e : Expr) (type : Option Expr) (text : String) : TermElabM Bool := withoutModifyingState do
  let .ok stx ← parseWhole (Parser.termParser.fn) text | return false
  let some back ← elaborate stx type | return false
  if back == e then return true
  return (← key (← getLCtx) back) == (← key (← getLCtx) e) && (← withTransparency .instances (isDefEq back e))

/-- With `typed`, the text will stand where Lean knows what type to expect. -/
def printTerm (term : Reply.Term) (typed : Bool) : TermElabM (Option String) := withoutModifyingState do
  withLCtx' (← namedContext) do
    let some e ← attempt do elaborate (← termSyntax term) none | return none
    let type ← inferType e
    let reads (text : String) : TermElabM (Option String) := attempt do
      return if ← readsAs e (if typed then some type else none) text then some text else none
    annotations.findSomeM? fun options => attempt do
      let text ← printWith e options
      if let some text ← reads text then return text
      if typed || type.isSort then return none
      reads s!"({text} : {← printWith type options})"

end Prover3D
