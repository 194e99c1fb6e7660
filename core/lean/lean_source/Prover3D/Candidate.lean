import Lean

/-! Turning untrusted text into exactly one tactic sequence. -/

open Lean Parser

namespace Prover3D

/-- Parse with the notation in scope at the hole. Anything after what `parser` takes is an error. -/
def parseWhole (parser : ParserFn) (text : String) : CoreM (Except String Syntax) := do
  let env ← getEnv
  let input := mkInputContext text "<tactic>"
  let context := { env, options := ← getOptions, currNamespace := ← getCurrNamespace, openDecls := ← getOpenDecls }
  let state := (andthenFn whitespace parser).run input context (getTokenTable env) (mkParserState text)
  if !state.allErrors.isEmpty then return .error (state.toErrorMsg input)
  if !input.atEnd state.pos then return .error ((state.mkError "end of the tactic").toErrorMsg input)
  if state.stxStack.back.getPos?.isNone then return .error "there is no tactic"
  return .ok state.stxStack.back

def parseTactics (text : String) : CoreM (Except String Syntax) := parseWhole Tactic.tacticSeq.fn text

/-- The keywords of the syntax that runs code, or reaches files or the network. -/
private def runsCode : List String :=
  ["run_tac", "run_conv", "by_elab", "eval%", "unsafe", "include_str", "bv_check", "bv_decide?", "polyrith"]

private def harmlessOptions : List Name :=
  [`maxRecDepth, `maxHeartbeats, `exponentiation.threshold, `synthInstance.maxHeartbeats, `synthInstance.maxSize]

/-- A configuration value is compiled and run, so it may hold only literals, names and records of them. -/
private partial def isPlainValue : Syntax → Bool
  | .node _ kind args =>
    ([nullKind, groupKind, numLitKind, ``Term.dotIdent, `«term[_]»].contains kind
      || kind.toString.startsWith "Lean.Parser.Term.structInst" || kind == ``Term.optEllipsis)
      && args.all isPlainValue
  | _ => true

structure Survey where
  /-- Why a generated candidate may not run. -/
  refusal : Option String := none
  /-- Whether it holds a search such as `exact?`, whose finding is what to write down. -/
  searches := false

partial def survey (stx : Syntax) (found : Survey := {}) : Survey :=
  match stx with
  | .atom _ word =>
    let command := word.length > 2 && word.front == '#' && (word.drop 1).front.isAlpha
    if command || runsCode.contains word then { found with refusal := s!"`{word}` can run arbitrary code" }
    else if word.length > 2 && word.back == '?' then { found with searches := true }
    else found
  | .ident _ raw name _ =>
    if name.components.any (·.toString.startsWith "unsafe") then { found with refusal := s!"`{raw}` is unsafe" }
    else found
  | .node _ kind args =>
    if (kind == ``Tactic.set_option || kind == ``Term.set_option) && !harmlessOptions.contains stx[1].getId then
      { found with refusal := s!"it sets the option `{stx[1].getId}`" }
    else if kind == ``Tactic.valConfigItem && !isPlainValue stx[3] then
      { found with refusal := "its configuration is code that Lean would run" }
    else args.foldl (fun found arg => survey arg found) found
  | .missing => found

end Prover3D
