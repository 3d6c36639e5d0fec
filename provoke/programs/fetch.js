async function main() {
  console.log("Fetching orders");
  const response = await fetch(`${process.env.URL}/v1/orders`, { signal: AbortSignal.timeout(2000) });
  if (!response.ok) throw new Error(`${response.status} ${response.statusText}`);
  console.log(await response.json());
}

main();
