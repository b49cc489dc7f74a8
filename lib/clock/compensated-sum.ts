/** A running sum that keeps what each addition rounds off and adds it later, so that its error does not grow. */
export class CompensatedSum {
  /** `remainder` is the exact sum minus `value`. */
  constructor(
    public value: number,
    public remainder: number = 0,
  ) {}

  add(amount: number): void {
    const sum = this.value + amount;
    const taken = sum - this.value;
    const lost = this.value - (sum - taken) + (amount - taken) + this.remainder;
    this.value = sum + lost;
    this.remainder = lost - (this.value - sum);
  }

  set(value: number, remainder: number = 0): void {
    this.value = value;
    this.remainder = remainder;
  }
}
