/** The smallest of the ascending `sorted` values that at least `share` of them do not exceed; 0 if there are none. */
export function percentile(sorted: ArrayLike<number>, share: number): number {
  return sorted.length === 0 ? 0 : sorted[Math.max(Math.ceil(share * sorted.length - 1e-9) - 1, 0)];
}
