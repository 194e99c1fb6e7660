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
example (w h : Nat) (a : w * h = 84) (p : 2 * (w + h) = 38) (k : h < w) : w = 12 := by sorry
example (n : Nat) (h : n * (n + 1) = 506) : n = 22 := by sorry
example (n : Nat) (h : n ^ 3 + n = 520) : n = 8 := by sorry
example (n : Nat) (h : 3 ^ n = 729) : n = 6 := by sorry
example (n : Nat) (h : 2 * n ^ 2 + 5 * n = 133) : n = 7 := by sorry
example (n : Nat) (h : n ^ 2 < 150) : n ≤ 12 := by sorry
example (n : Nat) (h : 100 < 2 ^ n) : 7 ≤ n := by sorry
example (a b : Nat) (h : 1 < a ∧ 1 < b) (k : a * b = 35) : a + b = 12 := by sorry
example (a b : Nat) (h : a ≤ 9 ∧ b ≤ 9) (k : a * a + b * b = 130) : a + b = 16 := by sorry
example (a b : Nat) (h : 0 < a ∧ a < b) (k : a * b + a = 21) (l : 1 < a) : b = 6 := by sorry
example (a b c : Nat) (h : a ≤ 9) (k : b ≤ 9) (l : c ≤ 9) (m : a * b * c = 343) : a + b + c = 21 := by sorry
example (a b : Nat) (h : a * a + b * b = 61) (k : a < b) : b = 6 := by sorry
example (x : Int) (h : 0 < x) (k : x * x - 3 * x = 40) : x = 8 := by sorry
example (x y : Int) (h : 1 < x) (k : x < y) (l : x * y = 77) : y = 11 := by sorry
example (x : Int) (h : 2 ≤ x ∧ x ≤ 20) (k : 47 % x = 2) (l : 38 % x = 2) (m : 3 < x) : x = 9 := by sorry
example (n : Nat) (h : 0 < n ∧ n < 50) (k : Nat.gcd n 36 = 18) : n = 18 := by sorry
example (n : Nat) (h : n < 200) (k : Nat.lcm n 12 = 84) (l : Nat.gcd n 12 = 4) : n = 28 := by sorry
example (n : Nat) (h : n < 30) (k : 2 ^ n % 37 = 17) : n = 7 := by sorry
example (d : Nat) (h : d ∣ 91) (k : 7 < d) (l : d < 91) : d = 13 := by sorry
example (a b : Nat) (h : 3 ≤ a) (k : 4 ≤ b) : 12 ≤ a * b := by sorry
example (a b : Nat) (h : 2 ≤ a) (k : 2 ≤ b) : a + b ≤ a * b := by sorry
example (n : Nat) : 6 ∣ n ^ 3 + 5 * n := by sorry
example (n : Nat) : n ^ 4 % 5 ≤ 1 := by sorry
example (a : Int) : a ^ 2 % 8 ≠ 5 := by sorry
example (a b : Nat) : (a ^ 2 + b ^ 2) % 4 ≠ 3 := by sorry
example (n : Nat) (h : n % 9 = 4) : n ^ 2 % 9 = 7 := by sorry
example (a b : Int) (h : a % 11 = 3) (k : b % 11 = 5) : a * b % 11 = 4 := by sorry
example (n : Nat) : 8 ∣ 3 ^ (2 * n) + 7 := by sorry
example (n : Nat) : 4 ∣ 5 ^ n - 1 := by sorry
example (n : Nat) (h : 1 ≤ n) : 6 ^ n % 10 = 6 := by sorry
example (n : Nat) (h : 3 ≤ n) : 2 * n + 1 ≤ 2 ^ n := by sorry
example (k : Nat) (h : k = 3 ^ 400 + 11) : k % 7 = 1 := by sorry
example : (1234 ^ 567 + 89) % 13 = 10 := by sorry
example : Nat.lcm 312 468 = 936 := by sorry
example : (2 : Rat) ^ 3 / (1 / 2 + 1 / 6) = 12 := by sorry
example (f : Nat → Nat) (h : ∀ n, f (n + 2) = f (n + 1) + 2 * f n) (a : f 0 = 1) (b : f 1 = 3) : f 6 = 85 := by sorry
example (f : Nat → Int) (h : ∀ n, f (n + 1) = 3 * f n - 2) (a : f 3 = 28) : f 0 = 2 := by sorry
example (f : Nat → Nat) (h : ∀ n, f (n + 1) = 2 * f n + 1) (z : f 0 = 0) (n : Nat) : f n + 1 = 2 ^ n := by sorry
example (x : Rat) (h : x ≠ 0) (k : 6 / x = 4) : x = 3 / 2 := by sorry
example (n : Nat) (h : 13 ∣ 3 ^ n + 12) : n % 3 = 0 := by sorry
example (n : Nat) : 4 ^ n % 5 ≠ 2 := by sorry
example (a b : Int) : 3 ∣ a ^ 3 * b - a * b ^ 3 := by sorry
example (a b : Nat) (h : a * b = 60) (k : (a + 2) * (b - 1) = 60) : a = 10 := by sorry
example (n : Int) (h : n * (n + 3) = 28) (k : 0 < n) : n = 4 := by sorry
example (a b : Nat) (h : 2 ^ a * 5 ^ b = 200) : a = 3 := by sorry
example (a b : Nat) (h : 0 < a ∧ 0 < b) (k : a * b + 2 * a = 35) (l : 1 < a ∧ a < 7) : b = 5 := by sorry
example (a b : Nat) (h : (a : Rat) / 3 + b = 9) (k : (a : Rat) - b / 2 = 13) : a = 15 := by sorry
example (n : Int) (h : (3 : Rat) / 4 * n - 2 = 7) : n = 12 := by sorry
example (m : Nat) (h : 20 ≤ m ∧ m ≤ 75) (k : 200 % m = 12) : m = 47 := by sorry
