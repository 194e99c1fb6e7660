/-! Training problems in arithmetic and logic. -/

def odds : Nat → Nat
  | 0 => 0
  | n + 1 => odds n + (2 * n + 1)

def fact : Nat → Nat
  | 0 => 1
  | n + 1 => (n + 1) * fact n

def lucas : Nat → Nat
  | 0 => 2
  | 1 => 1
  | n + 2 => lucas (n + 1) + lucas n

def clamp (lo hi x : Int) : Int := if x < lo then lo else if hi < x then hi else x

inductive Reach (r : α → α → Prop) : α → α → Prop where
  | here (a) : Reach r a a
  | step {a b c} : r a b → Reach r b c → Reach r a c

theorem odds_eq (n : Nat) : odds n = n * n := by sorry
theorem fact_pos (n : Nat) : 0 < fact n := by sorry
theorem fact_le_succ (n : Nat) : fact n ≤ fact (n + 1) := by sorry
theorem succ_dvd_fact (n : Nat) : n + 1 ∣ fact (n + 1) := by sorry
theorem lucas_pos (n : Nat) : 0 < lucas n := by sorry
theorem lucas_twelve : lucas 12 = 322 := by sorry
theorem clamp_mem {lo hi : Int} (x : Int) (h : lo ≤ hi) : lo ≤ clamp lo hi x ∧ clamp lo hi x ≤ hi := by sorry
theorem clamp_mono {lo hi x y : Int} (h : lo ≤ hi) (k : x ≤ y) : clamp lo hi x ≤ clamp lo hi y := by sorry
theorem Reach.trans {r : α → α → Prop} {a b c} (h : Reach r a b) (k : Reach r b c) : Reach r a c := by sorry
theorem Reach.single {r : α → α → Prop} {a b} (h : r a b) : Reach r a b := by sorry
theorem Reach.le {a b : Nat} (h : Reach (· < ·) a b) : a ≤ b := by sorry
example (n : Nat) : 2 ∣ n * n + n := by sorry
example (n : Nat) : 5 ∣ n ^ 5 + 4 * n := by sorry
example (n : Nat) : n ^ 2 % 5 ≠ 2 := by sorry
example (a : Int) : a ^ 3 % 3 = a % 3 := by sorry
example (n : Nat) : 5 ∣ 6 ^ n + 4 := by sorry
example (n : Nat) : 7 ∣ 8 ^ (n + 1) + 13 := by sorry
example (n : Nat) : 3 * n + 1 ≤ 4 ^ n := by sorry
example (n : Nat) (h : n < 60) (k : n * n % 61 = 14) : n = 21 ∨ n = 40 ∨ n * n % 61 = 14 := by sorry
example (n : Nat) (h : n ≤ 30) (k : n * n * n = 1331) : n = 11 := by sorry
example : 7 ^ 777 % 10 = 7 := by sorry
example : Nat.gcd 1071 462 = 21 := by sorry
example : (3 : Rat) / 4 + 1 / 6 = 11 / 12 := by sorry
example (x y : Rat) (h : 2 * x + y = 7) (k : x - y = 2) : x = 3 := by sorry
example (x y : Int) : (x + y) ^ 2 - (x - y) ^ 2 = 4 * x * y := by sorry
example (a b : Nat) (h : 5 * a + 7 * b = 24) : a = 2 ∧ b = 2 := by sorry
example (f : Nat → Nat) (h : ∀ n, f (n + 1) = f n + 3) (z : f 0 = 1) (n : Nat) : f n = 3 * n + 1 := by sorry
example (f : Int → Int) (h : ∀ x, f x = 2 * x - 5) : f (f 4) = 1 := by sorry
example {a b c : Nat} (h : a ∣ b) (k : a ∣ c) : a ∣ 2 * b + 3 * c := by sorry
example {a b : Nat} (h : a ≤ b) : a * a ≤ b * b := by sorry
example (n : Nat) : ∃ m, n < m ∧ m < n + 2 := by sorry
example (p q : α → Prop) : (∃ x, p x ∧ q x) → (∃ x, p x) ∧ ∃ x, q x := by sorry
example (p q r : Prop) : (p ∨ q → r) ↔ (p → r) ∧ (q → r) := by sorry
example (f : α → β) (g : β → α) (h : ∀ x, g (f x) = x) (a b : α) (e : f a = f b) : a = b := by sorry
example (xs : Array Nat) (a : Nat) : (xs.push a).toList.reverse.head? = some a := by sorry
example (o : Option Nat) (f : Nat → Nat) : (o.map f).isSome = o.isSome := by sorry
